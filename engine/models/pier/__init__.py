"""The pier models of both methods. Loading and scoring need neither scikit-learn nor XGBoost."""

from .model import MEMBERS, PierModel, Prediction
from .storage import load_model

__all__ = ["MEMBERS", "PierModel", "Prediction", "load_model"]
