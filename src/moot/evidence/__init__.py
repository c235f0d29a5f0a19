"""Private: readers, index, retrieval and the claim checker."""
