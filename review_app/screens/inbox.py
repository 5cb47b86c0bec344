import streamlit as st

st.title("inbox")
