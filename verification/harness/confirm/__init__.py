"""The confirmer: a second, plain implementation in ball arithmetic, independent of the engine on purpose."""
