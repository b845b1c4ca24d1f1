"""Denoising over time, and the scores of readings."""

import logging

import numpy as np
import pandas as pd
import pytest
import spectral_gcn as sg

NAMES = list("abcdef")
RING = np.roll(np.eye(6), 1, axis=0) + np.roll(np.eye(6), -1, axis=0)
TRUTH = np.arange(6)[:, None] + 3 * np.sin(np.arange(200) / 4)


def readings():
    values = TRUTH + np.random.default_rng(0).normal(0, 0.1, TRUTH.shape)
    values[1, 26:38] = np.nan
    return values


def test_time_fills_a_crest_and_a_strength_of_zero_keeps_the_readings():
    given = readings()
    filled = sg.Graph(RING).denoise(given, time=True, strength=0)
    measured = ~np.isnan(given)
    assert np.array_equal(filled[measured], given[measured])
    assert np.abs(filled - TRUTH)[~measured].max() < 0.4


def test_scores_come_in_the_form_of_the_signals(caplog):
    graph = sg.Graph(pd.DataFrame(RING, NAMES, NAMES))
    table = pd.DataFrame(readings(), NAMES).add_prefix("h").iloc[::-1].copy()
    table.loc["e", "h100":"h123"] += 4
    with caplog.at_level(logging.INFO, "spectral_gcn"):
        filled, scores = graph.denoise(table, time=True, scores=True)
    assert filled.notna().all(axis=None)
    assert scores.isna().equals(table.isna())
    assert scores.loc["e", "h110"] == scores.max(axis=None)
    assert 'from "h100" to "h123"' in caplog.text


def test_time_needs_several_signals():
    with pytest.raises(ValueError, match="only one"):
        sg.Graph(RING).denoise(np.arange(6), time=True)
