"""Loading voices, the phrase cache, the lexicon, and synthesis that fails."""

import shutil
import signal

import pytest

from tests.support.listening import LONG, SENTENCES, SHORT, Tape, holds, rendered, with_faults


@pytest.fixture
def own_models(tmp_path, tiny_models_dir):
    """The tiny voices, and copies: `other`, and `corrupt` with a damaged graph."""
    folder = shutil.copytree(tiny_models_dir, tmp_path / "voices")
    for name in ("other", "corrupt"):
        shutil.copytree(folder / "tiny", folder / name)
    (folder / "corrupt" / "flow.onnx").write_bytes(b"rot")
    return folder


def test_a_hit_runs_no_model_and_the_next_utterance_is_made_ahead(make_daemon, tmp_path):
    runs = tmp_path / "runs"
    daemon = make_daemon({"synthesis": {"preload": ["Hi."]}}, env=with_faults(runs=runs)).start()

    def runs_for(text, **fields):
        before = runs.stat().st_size
        assert daemon.speak(text, **fields)["event"] == "finished"
        return runs.stat().st_size - before

    assert runs_for("Hi.") == 0
    assert [runs_for(SHORT), runs_for(SHORT, volume=50), runs_for(SHORT, speed=2)] == [1, 0, 1]

    before = runs.stat().st_size
    current = daemon.say("Hi.", repeat=10)
    daemon.say("Something new.")
    daemon.wait_for(lambda: runs.stat().st_size > before, "the look-ahead")
    assert "finished" not in daemon.names(current)


def test_lang_picks_a_voice_and_markup_changes_it_half_way(daemon):
    british = rendered(daemon, SHORT, "tiny-multi", speaker="b").sound_s
    tape = Tape(daemon)
    daemon.speak(SHORT, lang="en-GB", speaker="b", seed=1)
    assert tape.recording.sound_s == pytest.approx(british, abs=0.002)

    both = f'<speak><s>{SHORT}</s><voice name="tiny-multi">{SHORT}</voice></speak>'
    tape = Tape(daemon)
    daemon.speak(both, seed=1)
    expected_s = rendered(daemon, SHORT).sound_s + rendered(daemon, SHORT, "tiny-multi").sound_s
    silent_s = sum(length_s for _, length_s in tape.recording.silences())
    assert tape.recording.sound_s - silent_s == pytest.approx(expected_s, abs=0.02)
    assert "nobody" in daemon.speak('<speak><voice name="nobody">Hi</voice></speak>')["warnings"][0]


def test_loaded_voices_are_bounded_and_a_corrupt_one_is_named(make_daemon, own_models):
    daemon = make_daemon({"synthesis": {"max_voices": 2}}, models_dir=own_models).start()
    for voice in ("other", "other", "tiny-multi"):
        assert daemon.speak("Hi.", voice=voice)["event"] == "finished"
    assert daemon.log.count("INFO loaded the voice other") == 1
    assert "unloaded the voice other" in daemon.log

    failure = daemon.speak("Hi.", voice="corrupt")
    assert (failure["event"], failure["reason"]) == ("failed", "voice_error")
    assert "corrupt" in failure["message"] and "flow.onnx" in failure["message"]
    daemon.send("set/voice", "corrupt")
    assert daemon.final(None)["reason"] == "voice_error"
    daemon.wait_state(voice="tiny")

    shutil.copy(own_models / "tiny" / "flow.onnx", own_models / "corrupt")
    assert daemon.speak("Hi.", voice="corrupt")["event"] == "finished"


def test_it_will_not_start_with_a_corrupt_default_voice(make_daemon, own_models):
    result = make_daemon({"voice": "corrupt"}, models_dir=own_models).cli("serve")
    assert result.returncode == 1
    assert "corrupt is damaged" in result.stderr and "Traceback" not in result.stderr


def test_a_load_that_keeps_the_gil_waits_for_silence(make_daemon):
    daemon = make_daemon(env=with_faults(load_stall_s=0.5)).start()
    current = daemon.say(LONG)
    daemon.wait(current, "started")
    following = daemon.say(SHORT, voice="tiny-multi")
    Tape(daemon).wait(1.2)
    assert "loaded the voice tiny-multi" not in daemon.log
    daemon.send("skip")
    assert daemon.final(following)["event"] == "finished"
    assert "no sound output" not in daemon.log


def test_a_failing_chunk_is_tried_twice_and_then_the_next_utterance_plays(make_daemon, tmp_path):
    script = tmp_path / "script"
    script.touch()
    daemon = make_daemon(env=with_faults(vocoder=script)).start()
    script.write_text("fail\n")
    tape = Tape(daemon)
    assert daemon.speak(SHORT, seed=1)["event"] == "finished"
    assert holds(tape.pcm, rendered(daemon, SHORT).pcm)

    script.write_text("fail\n" * 100)
    failure = daemon.speak(SENTENCES[0])
    assert (failure["event"], failure["reason"]) == ("failed", "synthesis_error")
    assert daemon.speak(SHORT, seed=1)["event"] == "finished"


def test_sighup_reloads_the_lexicon_and_a_broken_one_changes_nothing(make_daemon, tmp_path):
    lexicon = tmp_path / "lexicon.txt"
    lexicon.touch()
    daemon = make_daemon({"text": {"lexicon": str(lexicon)}}).start()
    for content, logged in (("Cholmondeley = Chumley", "reloaded"), ("no sign", "old lexicon")):
        lexicon.write_text(content)
        daemon.process.send_signal(signal.SIGHUP)
        daemon.wait_for(lambda logged=logged: logged in daemon.log, logged)
        tape = Tape(daemon)
        daemon.speak("Cholmondeley.", seed=1)
        assert holds(tape.pcm, rendered(daemon, "Chumley.").pcm)
