"""Topics in time: intervals, trends and events."""
