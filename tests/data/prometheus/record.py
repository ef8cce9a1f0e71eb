"""Writes two successive pages in each format. Run it in this folder."""
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Summary, exposition
from prometheus_client.openmetrics import exposition as openmetrics

registry = CollectorRegistry()
requests = Counter("shop_requests", 'Requests,\nby "path".', ["path"], registry=registry)
latency = Histogram("shop_latency", "Latency.", ["path"], unit="seconds", buckets=[0.25, 1], registry=registry)
size = Summary("shop_answer_bytes", "Sizes.", registry=registry)
waiting = Gauge("shop_waiting", "Jobs.", ["queue"], registry=registry)
cache = Gauge("shop.cache.size", "Entries.", ["cache.name"], registry=registry)

for page in (1, 2):
    requests.labels("/a").inc(10, exemplar={"trace_id": "abc"})
    requests.labels('C:\\dir "é"\n}, #').inc(3)
    requests.labels(f"/a{page}").inc(2)
    for path, seconds in (("/a", 0.125), ("/a", 0.5), ("/b", 4)):
        latency.labels(path).observe(seconds, exemplar={"trace_id": "def"})
    size.observe(2048)
    waiting.labels("fast").set(2 * page)
    waiting.labels("broken").set(float("nan"))
    cache.labels("x").set(7)
    for name, module in (("text", exposition), ("openmetrics", openmetrics)):
        with open(f"{name}-{page}.txt", "wb") as file:
            file.write(module.generate_latest(registry, escaping="allow-utf-8"))
