"""What files in older formats mean today. No other package knows them.

Each module holds the steps for one kind of file, from format 1 to 2 and from 2 to 3. A step takes
what was read, and returns it in newer terms: reading never rewrites a file.
"""
