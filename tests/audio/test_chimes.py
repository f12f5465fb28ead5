import numpy as np
import pytest
import soundfile

from edge_tts.audio.chimes import BUILT_IN, ChimeError, find_chime


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_chime_begins_and_ends_without_a_click(name):
    pcm = find_chime(name).pcm
    assert np.abs(pcm).max() == pytest.approx(0.5)
    assert np.abs(pcm[[0, 1, -2, -1]]).max() < 0.01


@pytest.mark.parametrize(
    ("file", "subtype"), [("ding.WAV", "PCM_24"), ("ding.wav", "FLOAT"), ("ding.flac", "PCM_16")]
)
def test_a_loud_stereo_file_replaces_a_built_in_and_is_turned_down(tmp_path, file, subtype):
    soundfile.write(tmp_path / file, np.full((441, 2), 0.99), 44100, subtype)
    chime = find_chime("ding", tmp_path)
    assert (chime.sample_rate, chime.pcm.shape) == (44100, (441,))
    np.testing.assert_allclose(chime.pcm, 0.5, atol=1e-6)


def test_a_name_is_never_a_path(tmp_path):
    (tmp_path / "chimes").mkdir()
    soundfile.write(tmp_path / "outside.wav", np.zeros(10), 8000)
    for name in ("../outside", str(tmp_path / "outside"), "\0"):
        with pytest.raises(ChimeError, match="there are: alert, ding"):
            find_chime(name, tmp_path / "chimes")


def test_a_broken_or_long_file_is_named(tmp_path):
    (tmp_path / "broken.wav").write_bytes(b"RIFF")
    soundfile.write(tmp_path / "long.wav", np.zeros(16 * 8000), 8000)
    for name in ("broken", "long"):
        with pytest.raises(ChimeError, match=f"chime '{name}'"):
            find_chime(name, tmp_path)
