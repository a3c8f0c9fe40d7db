"""The experiments of RSGK Section 4, and two that go further."""
