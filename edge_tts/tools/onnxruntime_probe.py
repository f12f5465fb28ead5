"""Loads onnxruntime, runs a model and exits. Run it as a program and look at its exit status.

Some versions abort the whole process on Orin boards, on import or at exit, so the installer and
`doctor` try it out of harm's way.
"""

import numpy as np
import onnxruntime
from onnxruntime.datasets import get_example

if __name__ == "__main__":
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(
        get_example("sigmoid.onnx"), options, providers=["CPUExecutionProvider"]
    )
    (tensor,) = session.get_inputs()
    session.run(None, {tensor.name: np.zeros(tensor.shape, np.float32)})
