"""A fitted model for people: its tables, their files, and its report in words."""
