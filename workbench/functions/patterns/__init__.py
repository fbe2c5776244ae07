"""Java's date patterns, such as `yyyy-MM-dd HH:mm:ss`, for writing and reading times.

Flink uses two dialects. Functions of a timestamp use `DateTimeFormatter`, which is strict. Those from epoch seconds
or to them use the *legacy* `SimpleDateFormat`, which is lenient, gives some letters another meaning, and follows the
Julian calendar before October 1582.
"""
