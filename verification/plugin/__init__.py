"""The pytest plugin. Every pytest run in the environment loads it, so heavy imports wait for a checker."""
