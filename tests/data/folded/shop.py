import time
def parse(n): return sum(int(s) for s in map(str, range(n)))
def größe(n): return len(sorted(range(n), key=lambda x: -x))
end = time.time() + 1
while time.time() < end:
    parse(60000)
    größe(60000)
