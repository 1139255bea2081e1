"""What the explorer and the plots show, computed once as plain values."""
