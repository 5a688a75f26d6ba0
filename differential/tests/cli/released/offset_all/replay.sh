#!/bin/sh
cd "$(dirname "$0")" || exit 2
wavecheck diff before.mir after.mir --input input.json --mcpu gfx900
