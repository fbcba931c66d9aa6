# SPDX-License-Identifier: GPL-2.0
#
# awk -v instance=NAME -f alerts.awk BEFORE AFTER
#
# From the metrics around one fault, print promtool's input series of a host on
# which the same happens in each of 45 minutes. Counters go on growing by as much,
# clocks by a minute, and other gauges stay as they were afterwards.

/^# TYPE/ { type = $4 }
/^#/ { next }

{
	value = $NF
	series = substr($0, 1, length($0) - length(value) - 1)
}

NR == FNR {
	before[series] = value
	next
}

{
	if (series ~ /_timestamp_seconds$/)
		values = "0+60"
	else if (type == "gauge")
		values = value "+0"
	else
		values = sprintf("%.9f+%.9f", before[series], value - before[series])
	if (!sub(/\{/, "{instance=\"" instance "\",", series))
		series = series "{instance=\"" instance "\"}"
	printf "      - {series: '%s', values: %sx45}\n", series, values
}
