"""`brain exec` stands between a job and its caller without being noticed."""

import signal
import subprocess

from conftest import BIN


def test_input_output_and_status_pass_through(brain, cli):
    script = "cat; echo 'disk is full' >&2; exit 7"
    ran = cli.process("exec", "reflex:backup", "--", "sh", "-c", script, input="héllo", status=7)
    assert (ran.stdout, ran.stderr) == ("héllo", "disk is full\n")
    assert brain.pathways.get("reflex:backup").failure_note == "exit 7: disk is full"


def test_an_unbroken_run_of_successes_is_logged_once_a_day(brain, cli, clock):
    for program in ("true", "true", "false", "false", "true", "true"):
        cli("exec", "reflex:poll", "--", program, status=int(program == "false"))
    clock.advance(days=1)
    cli("exec", "reflex:poll", "--", "true")
    assert brain.pathways.get("reflex:poll").recent == (1, 0, 0, 1, 1)


def test_a_missing_program_becomes_a_lesson(brain, cli):
    assert "command not found" in cli("exec", "reflex:sync", "--", "no-such-job", "-x", status=127).stderr
    brain.tick()
    assert brain.check("no-such-job")


def test_the_job_runs_even_without_a_brain(cli):
    ran = cli("exec", "reflex:backup", "--", "echo", "saved")
    assert ran.stdout == "saved\n"
    assert "not recorded" in ran.stderr


def test_a_signal_reaches_the_job(brain):
    command = [BIN / "brain", "exec", "reflex:watch", "--", "sh", "-c", "echo ready; exec sleep 60"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"ready\n"
        process.terminate()
    assert process.returncode == 128 + signal.SIGTERM
    assert brain.pathways.get("reflex:watch").failures == 1
