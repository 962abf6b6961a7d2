"""Runs the conformance suite's checks of the planners on a sample of its problems. All of them take
minutes. Run by .ci/conformance, with the suite's tools on the PYTHONPATH."""

import sys

import check_motion

EVERY = 25

every_problem = check_motion.panda


def sampled() -> check_motion.Problems:
    problems = every_problem()
    problems.inputs = {name: rows[::EVERY] for name, rows in problems.inputs.items()}
    return problems


check_motion.panda = sampled
groups = {"paths": check_motion.group_paths, "motions": check_motion.group_motions}
sys.exit(check_motion.main(groups, __doc__))
