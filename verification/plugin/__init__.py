"""The pytest plugin. Every pytest run in the environment loads it, so heavy imports wait for a checker.

hooks.py is the entry point. plan.py finds the checkers at collection, and verifier.py runs the checks of one of them.
In the main process, ledger.py gathers their results and recorder.py writes the report.
"""
