"""What a plan shows to people: its work instructions, the report's page and the printed text."""
