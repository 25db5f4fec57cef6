"""The `lemmacheck` command, one module per subcommand."""
