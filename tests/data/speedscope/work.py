import threading


def spin(n):
    x = 1
    for i in range(n):
        x = (x * 31 + i) % 1000003


worker = threading.Thread(target=spin, args=(3_000_000,), name="worker")
worker.start()
spin(3_000_000)
worker.join()
