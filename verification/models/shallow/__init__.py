"""The paper's shallow network."""
