"""Evidence as plain data, the verdicts that follow from it, and the Claim type."""
