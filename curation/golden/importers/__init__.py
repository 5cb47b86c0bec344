"""Reads a file of cases: our own, a table of questions and answers, or another tool's tests."""
