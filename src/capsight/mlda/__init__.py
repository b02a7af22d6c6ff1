"""The multiple-LDA method of Kundu, Fattah and Wahid (2020)."""
