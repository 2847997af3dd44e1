"""alertd watches TV and radio, and mails each user the stories that match their profile."""
