"""The named-entity recognition (NER) model, which finds personal data by its context."""
