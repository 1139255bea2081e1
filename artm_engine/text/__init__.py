"""From files to documents, and from their text to tokens."""

# It is here since `--help` must not import NumPy, nor the numerical code pydantic.
MAIN_MODALITY = "text"
