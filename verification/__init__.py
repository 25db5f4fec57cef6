"""Claims meet evidence."""
