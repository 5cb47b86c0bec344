"""A folder for each screen. Streamlit runs its `screen.py`, and the rest are its panels."""
