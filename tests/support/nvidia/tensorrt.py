"""Stands in for `tensorrt`; see simulated_gpu.py. Every public name is held to NVIDIA's own."""

import enum
import json
import math
import os
import time
import weakref

import numpy as np
import onnx
import simulated_gpu as _gpu

from tests.support.fp16 import RoundingGraph

__version__ = os.environ.get("STAND_IN_VERSION", "10.3.0")


class NetworkDefinitionCreationFlag(enum.IntEnum):
    STRONGLY_TYPED = 1 if __version__.startswith("10.") else 0


class MemoryPoolType(enum.IntEnum):
    WORKSPACE = 0


class DataType(enum.IntEnum):
    FLOAT = 0
    HALF = 1


class Logger:
    WARNING = 2

    def __init__(self, min_severity):
        pass


class IHostMemory(bytearray):
    pass


class ITimingCache:
    def serialize(self) -> IHostMemory:
        return IHostMemory(self._timings)


class INetworkDefinition:
    _model = None


class OnnxParser:
    num_errors = 0

    def __init__(self, network, logger):
        self._network = network

    def parse(self, model) -> bool:
        if _gpu.fails("parse"):
            self.num_errors = 1
            return False
        self._network._model = onnx.load_from_string(model)
        onnx.checker.check_model(self._network._model, full_check=True)
        return True

    def get_error(self, index):
        return ["In node 3: UNSUPPORTED_NODE"][index]


class IOptimizationProfile:
    def set_shape(self, input, min, opt, max) -> None:
        if not all(0 < a <= b <= c for a, b, c in zip(min, opt, max, strict=True)):
            _gpu.misuse(f"the profile of {input} is out of order")
        self._ranges[input] = (min, max)


class IBuilderConfig:
    _profile = _cache = None

    def set_memory_pool_limit(self, pool, pool_size) -> None:
        assert pool is MemoryPoolType.WORKSPACE

    def add_optimization_profile(self, profile) -> int:
        if _gpu.fails("add_optimization_profile"):
            return -1
        self._profile = profile
        return 0

    def create_timing_cache(self, serialized_timing_cache) -> ITimingCache:
        cache = ITimingCache()
        cache._timings = serialized_timing_cache
        return cache

    def set_timing_cache(self, cache, ignore_mismatch) -> bool:
        if cache._timings and _gpu.fails("set_timing_cache"):
            return False
        self._cache = cache
        return True


class Builder:
    def __init__(self, logger):
        if _gpu.fails("Builder"):
            raise TypeError("pybind11::init(): factory function returned nullptr")

    def create_network(self, flags) -> INetworkDefinition:
        if flags != 1 << NetworkDefinitionCreationFlag.STRONGLY_TYPED:
            _gpu.misuse("the network is not strongly typed")
        return INetworkDefinition()

    def create_builder_config(self) -> IBuilderConfig:
        return IBuilderConfig()

    def create_optimization_profile(self) -> IOptimizationProfile:
        profile = IOptimizationProfile()
        profile._ranges = {}
        return profile

    def build_serialized_network(self, network, config) -> IHostMemory:
        while not os.path.exists(os.environ.get("STAND_IN_GATE", "/")):
            time.sleep(0.02)
        if _gpu.fails("crash"):
            os.kill(os.getpid(), 9)
        if _gpu.fails("build_serialized_network"):
            os.write(2, b"[TRT] [E] Could not find any implementation for node ConvTranspose\n")
            return None
        ranges = config._profile._ranges
        for tensor in network._model.graph.input:
            declared = [dim.dim_value for dim in tensor.type.tensor_type.shape.dim]
            for shape in ranges.get(tensor.name) or _gpu.misuse(f"no profile for {tensor.name}"):
                if any(fixed not in (0, n) for fixed, n in zip(declared, shape, strict=True)):
                    _gpu.misuse(f"{tensor.name} is {declared}, but its profile has {shape}")
        config._cache._timings += b"timed;"
        header = json.dumps([__version__, _gpu.gpu_name(), ranges]).encode()
        return IHostMemory(header + b"\n" + network._model.SerializeToString())


def _made_by(parent, child):
    """The real bindings' objects must die before the one that made them."""
    alive = weakref.ref(parent)
    name = type(child).__name__
    check = weakref.finalize(child, lambda: alive() or _gpu.misuses.append(f"{name} died too late"))
    check.atexit = False
    return child


class IExecutionContext:
    def __init__(self):
        self._shapes, self._addresses = {}, {}
        self._running = False

    def set_input_shape(self, name, shape) -> bool:
        if self._running:
            _gpu.misuse("the context was used again before synchronising")
        low, high = self._ranges[name]
        if not all(a <= n <= b for a, n, b in zip(low, shape, high, strict=True)):
            _gpu.misuse(f"{name} {shape} is outside the profile")
        self._shapes[name] = shape
        return not _gpu.fails("set_input_shape")

    def get_tensor_shape(self, name):
        if name in self._ranges:
            return self._shapes[name]
        return 1, 1, self._shapes["latent"][2] * self._hop + _gpu.fails("get_tensor_shape")

    def set_tensor_address(self, name, memory) -> bool:
        if name not in self._types or memory % _gpu.ALIGNMENT:
            _gpu.misuse(f"a bad address for {name}")
        self._addresses[name] = memory
        return not _gpu.fails("set_tensor_address")

    def _tensor(self, name):
        if name not in self._addresses:
            _gpu.misuse(f"the address of {name} is unset")
        shape = self.get_tensor_shape(name)
        view = _gpu.memory("device", self._addresses[name], 2 * math.prod(shape))
        return view.view(np.float16).reshape(shape)

    def execute_async_v3(self, stream_handle) -> bool:
        if type(stream_handle) is not int:
            _gpu.misuse("the stream's handle is not an int")
        for name in self._types:
            self._tensor(name)
        if _gpu.fails("execute_async_v3"):
            return False
        self._running = True
        _gpu.work_of(stream_handle).append(self._compute)
        return True

    def _compute(self):
        audio = self._graph.run({name: self._tensor(name) for name in self._ranges})
        frames = self._shapes["latent"][2]
        low, high = (shape[2] for shape in self._ranges["latent"])
        length = {low: "smallest", high: "largest"}.get(frames, "usual")
        if _gpu.fails(f"nan_at_{length}"):
            audio[..., audio.size // 2] = np.nan
        if _gpu.fails(f"wrong_at_{length}"):
            audio *= 0.8
        self._tensor("audio")[...] = audio
        self._running = False


class ICudaEngine:
    def get_tensor_dtype(self, name) -> DataType:
        is_half = self._types[name] == onnx.TensorProto.FLOAT16
        return DataType.HALF if is_half and not _gpu.fails("get_tensor_dtype") else DataType.FLOAT

    def create_execution_context(self) -> IExecutionContext:
        if _gpu.fails("create_execution_context"):
            return None
        context = IExecutionContext()
        context._graph, context._ranges, context._types = self._graph, self._ranges, self._types
        one_frame = {name: np.zeros(low, np.float16) for name, (low, _) in self._ranges.items()}
        context._hop = self._graph.run(one_frame).size // one_frame["latent"].shape[2]
        return _made_by(self, context)


class Runtime:
    def __init__(self, logger):
        if _gpu.fails("Runtime"):
            raise TypeError("pybind11::init(): factory function returned nullptr")

    def deserialize_cuda_engine(self, serialized_engine) -> ICudaEngine:
        header, _, graph = serialized_engine.partition(b"\n")
        version, gpu, ranges = json.loads(header)
        if (version, gpu) != (__version__, _gpu.gpu_name()):
            return None
        if _gpu.fails("deserialize_cuda_engine"):
            return None
        model = onnx.load_from_string(graph)
        tensors = [*model.graph.input, *model.graph.output]
        engine = ICudaEngine()
        engine._graph, engine._ranges = RoundingGraph(model), ranges
        engine._types = {tensor.name: tensor.type.tensor_type.elem_type for tensor in tensors}
        return _made_by(self, engine)
