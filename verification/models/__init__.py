"""The built-in domains, one folder for each kind of instance."""
