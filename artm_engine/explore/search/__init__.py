"""Search by words and topics: the stored index, ranking, and the reasons for each result."""
