import pickle

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd

from lloydlab import KMeans

X = np.random.default_rng(0).normal(size=(6000, 12))


def test_a_frame_whose_partitions_dask_merges_is_fitted_and_labelled(tmp_path):
    dd.from_pandas(pd.DataFrame(X, columns=list("abcdefghijkl")), npartitions=6).to_parquet(tmp_path)
    frame = dd.read_parquet(tmp_path, columns=["a", "b"])
    frame = (frame - frame.mean()) / frame.std()
    assert frame.optimize().npartitions < frame.npartitions
    model = KMeans(3, search="none").fit(frame)
    expected = model.predict(frame.compute()).tolist()
    assert model.labels_.compute().tolist() == model.predict(frame).compute().tolist() == expected


def test_a_pickled_model_holds_no_rows():
    model = KMeans(3, search="none").fit(da.from_array(X, (1000, 12)))
    pickled = pickle.dumps(model)
    assert len(pickled) < X.nbytes / 100
    assert pickle.loads(pickled).predict(X).tolist() == model.labels_.compute().tolist()
    assert len(pickle.loads(pickle.dumps(model.fit(X))).labels_) == len(X)
