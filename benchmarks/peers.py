"""The same fitted members in ONNX Runtime and in Treelite's compiler, each on one thread."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxmltools
import onnxruntime
import skl2onnx
import tl2cgen
import treelite
from onnx import compose, helper, numpy_helper
from sklearn.ensemble import AdaBoostRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.pipeline import Pipeline
from xgboost import XGBRegressor

Predict = Callable[[np.ndarray], Any]
OPSETS = {"": 15, "ai.onnx.ml": 3}


def _model(nodes: list[Any], width: int, outputs: Sequence[str], constants: Sequence[Any] = ()) -> Any:
    def tensor(name: str, shape: Any) -> Any:
        return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)

    results = [tensor(name, None) for name in outputs]
    graph = helper.make_graph(nodes, "members", [tensor("X", [None, width])], results, constants)
    return helper.make_model(
        graph, opset_imports=[helper.make_opsetid(*o) for o in OPSETS.items()], ir_version=8
    )


def _kernel_graph(pipeline: Pipeline) -> Any:
    """A kernel member as two matrix products: skl2onnx lacks kernel ridge, and its process is slower."""
    scaler, model = pipeline
    node = helper.make_node
    if isinstance(model, KernelRidge):
        gamma = model.gamma or 1 / model.n_features_in_
        scale, support, weight, base = scaler.scale_, gamma * model.X_fit_, model.dual_coef_, 0
        offset = np.full(len(support), model.coef0)
        middle = [
            node("Mul", [f"k{n}" if n else "dot", "dot"], [f"k{n + 1}"]) for n in range(model.degree - 1)
        ]
    else:
        amplitude, length = model.kernel_.k1.k1.constant_value, model.kernel_.k1.k2.length_scale
        scale, support = scaler.scale_ * length, model.X_train_ / length
        weight, base = model.alpha_ * amplitude * model._y_train_std, model._y_train_mean
        offset = -0.5 * (support**2).sum(axis=1)
        middle = [
            node("Mul", ["z", "z"], ["squares"]),
            node("MatMul", ["squares", "halves"], ["norm"]),
            node("Sub", ["dot", "norm"], ["exponent"]),
            node("Max", ["exponent", "floor"], ["held"]),  # subnormal results would slow it
            node("Exp", ["held"], ["k"]),
        ]
    nodes = [
        node("Sub", ["X", "mean"], ["centred"]),
        node("Div", ["centred", "scale"], ["z"]),
        node("Gemm", ["z", "support", "offset"], ["dot"]),
        *middle,
        node("Gemm", [middle[-1].output[0], "weight", "base"], ["y"]),
    ]
    constants = {"mean": scaler.mean_, "scale": scale, "support": support.T, "offset": offset, "floor": -60}
    constants |= {"weight": weight[:, None], "base": base, "halves": np.full((len(scale), 1), 0.5)}
    tensors = [numpy_helper.from_array(np.asarray(v, np.float32), name) for name, v in constants.items()]
    return _model(nodes, len(scale), ["y"], tensors)


def onnx_graph(estimator: Any) -> Any:
    width = estimator.n_features_in_
    if isinstance(estimator, Pipeline) and isinstance(estimator[-1], KernelRidge | GaussianProcessRegressor):
        return _kernel_graph(estimator).graph
    if isinstance(estimator, XGBRegressor):
        shape = onnxmltools.convert.common.data_types.FloatTensorType([None, width])
        return onnxmltools.convert_xgboost(
            estimator, initial_types=[("X", shape)], target_opset=OPSETS[""]
        ).graph
    return skl2onnx.to_onnx(estimator, np.zeros((1, width), np.float32), target_opset=OPSETS).graph


def onnx_runtime(graphs: Mapping[str, Any], columns: Mapping[str, Sequence[int]], width: int) -> Predict:
    """One fully optimised session for all the `graphs`, so that a call's overhead is paid once."""
    nodes, constants, outputs = [], [], []
    for name, graph in graphs.items():
        own = compose.add_prefix_graph(graph, f"{name}_")
        if list(columns[name]) == list(range(width)):
            nodes.append(helper.make_node("Identity", ["X"], [own.input[0].name]))
        else:
            constants.append(numpy_helper.from_array(np.array(columns[name]), f"columns_{name}"))
            nodes.append(helper.make_node("Gather", ["X", f"columns_{name}"], [own.input[0].name], axis=1))
        nodes += own.node
        constants += own.initializer
        outputs.append(own.output[0].name)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    model = _model(nodes, width, outputs, constants).SerializeToString()
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    return lambda table: session.run(None, {"X": table})


def compiled_trees(estimator: Any, folder: Path) -> tuple[Predict, Any] | None:
    """Treelite's C at -O3 for this processor, and its input type. It takes no AdaBoost or kernel model."""
    if isinstance(estimator, Pipeline | AdaBoostRegressor):
        return None
    if isinstance(estimator, XGBRegressor):
        model = treelite.frontend.from_xgboost(estimator.get_booster())
    else:
        model = treelite.sklearn.import_model(estimator)
    library = Path(tempfile.mkdtemp(dir=folder)) / "trees.so"
    tl2cgen.export_lib(model, "gcc", library, params={"quantize": 1}, options=["-march=native"])
    predictor = tl2cgen.Predictor(library, nthread=1)
    return lambda table: predictor.predict(tl2cgen.DMatrix(table)), predictor.threshold_type
