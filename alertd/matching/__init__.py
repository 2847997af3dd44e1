"""Terms, queries and interests, held against stories."""
