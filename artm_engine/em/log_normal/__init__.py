"""The log-normal distribution of θ behind correlated topics."""
