"""Used by pip, to build lemmacheck. Nothing imports it afterwards."""
