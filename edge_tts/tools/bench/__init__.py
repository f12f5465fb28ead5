"""`edge-ttsd bench`: this box, with Piper and sherpa-onnx on the same voice beside it."""
