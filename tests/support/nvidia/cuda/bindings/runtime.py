"""Stands in for `cuda.bindings.runtime`; see simulated_gpu.py."""

import enum

import simulated_gpu as _gpu

cudaHostAllocDefault = 0
cudaStreamNonBlocking = 1


class cudaError_t(enum.IntEnum):
    cudaSuccess = 0
    cudaErrorLaunchFailure = 719


class cudaMemcpyKind(enum.IntEnum):
    cudaMemcpyHostToDevice = 1
    cudaMemcpyDeviceToHost = 2


class cudaStream_t:
    def __init__(self, _handle):
        self._handle = _handle

    def __int__(self):
        return self._handle


class cudaDeviceProp:
    name = property(lambda self: _gpu.gpu_name().encode())
    major = 8
    minor = 7
    multiProcessorCount = 8


_OK, _FAILED = cudaError_t


def _result(name, make):
    return (_FAILED, None) if _gpu.fails(name) else (_OK, make())


def _status(name):
    return (_FAILED if _gpu.fails(name) else _OK,)


def cudaGetDeviceCount():
    if _gpu.fails("driver"):
        raise RuntimeError("Failed to dlopen libcuda.so.1")
    return _result("cudaGetDeviceCount", lambda: 0 if _gpu.fails("device") else 1)


def cudaSetDevice(device):
    return _status("cudaSetDevice")


def cudaGetDeviceProperties(device):
    return _result("cudaGetDeviceProperties", cudaDeviceProp)


def cudaDriverGetVersion():
    return _result("cudaDriverGetVersion", lambda: 12060)


def cudaHostAlloc(size, flags):
    return _result("cudaHostAlloc", lambda: _gpu.allocate("pinned", size))


def cudaMalloc(size):
    return _result("cudaMalloc", lambda: _gpu.allocate("device", size))


def cudaFreeHost(ptr):
    _gpu.free("pinned", ptr)
    return _status("cudaFreeHost")


def cudaFree(devPtr):
    _gpu.free("device", devPtr)
    return _status("cudaFree")


def cudaStreamCreateWithFlags(flags):
    return _result("cudaStreamCreateWithFlags", lambda: cudaStream_t(_gpu.new_stream()))


def cudaStreamDestroy(stream):
    if _gpu.work_of(int(stream)):
        _gpu.misuse("a stream was destroyed before synchronising")
    del _gpu.streams[int(stream)]
    return _status("cudaStreamDestroy")


def cudaMemcpyAsync(dst, src, count, kind, stream):
    if _gpu.fails("exception"):
        raise ValueError("12345 is not a valid cudaError_t")
    if _gpu.fails("cudaMemcpyAsync"):
        return (_FAILED,)
    upload = kind is cudaMemcpyKind.cudaMemcpyHostToDevice
    to_space, from_space = ("device", "pinned") if upload else ("pinned", "device")
    staged = _gpu.memory(from_space, src, count).copy()
    # Until the stream is synchronised, whoever reads the destination gets NaN.
    _gpu.memory(to_space, dst, count)[:] = _gpu.NAN_BYTE

    def copy():
        source = _gpu.memory(from_space, src, count)
        if upload and (source != staged).any():
            _gpu.misuse("an input was overwritten before synchronising")
        _gpu.memory(to_space, dst, count)[:] = source

    _gpu.work_of(int(stream)).append(copy)
    return (_OK,)


def cudaStreamSynchronize(stream):
    work = _gpu.work_of(int(stream))
    if _gpu.fails("cudaStreamSynchronize"):
        work.clear()
        return (_FAILED,)
    while work:
        work.pop(0)()
    return (_OK,)
