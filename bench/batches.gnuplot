# bench/scaling.py batches | gnuplot bench/batches.gnuplot >docs/batches.svg
set datafile columnheaders
set table $seconds
plot "/dev/stdin" using 1:2:3:4:5 with table
unset table
unset datafile columnheaders
names = "AES-ECB AES-GCM KMAC-128 HMAC-SHA-256"

set terminal svg size 900,340 font "sans-serif,12" background "white"
set multiplot layout 1,2
set logscale x 4
set logscale y 10
set grid
unset mxtics
set format xy "%.0f"
set xlabel "messages of 16 bytes in one call"
set style data linespoints

set title "Messages a second"
set key off
plot for [i=1:4] $seconds using 1:($1 / column(i + 1)) title word(names, i) linewidth 2
set title "Milliseconds for the call"
set key top left reverse Left
plot for [i=1:4] $seconds using 1:(1000 * column(i + 1)) title word(names, i) linewidth 2
