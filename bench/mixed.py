"""Business tables, free text and sparse input, beside AutoGluon, CatBoost and scikit-learn."""
