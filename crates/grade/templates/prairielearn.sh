#!/bin/sh
# PrairieLearn runs this as /grade/tests/run.sh. Only staff see what it prints.
cd "$(dirname "$0")/.." || exit
mkdir -p results student
chmod +x tests/asmlab
tests/asmlab test tests/assignment student --format prairielearn > results/results.json
if [ ! -s results/results.json ]; then
  echo '{"gradable": false, "format_errors": ["The grader failed. Tell your course staff."]}' \
    > results/results.json
fi
