"""python streams/subscriber.py HOST:PORT: a subscriber that needs kafka-python alone."""

import json
import sys

from kafka import KafkaConsumer

if __name__ == "__main__":
    consumer = KafkaConsumer(
        "graphire.novel-intents", bootstrap_servers=sys.argv[1], auto_offset_reset="earliest"
    )
    seen = set()
    for record in consumer:
        event = json.loads(record.value)
        # After a crash an event may come again. Its id is then the same.
        if event["type"] == "graphire.intent.discovered" and event["id"] not in seen:
            seen.add(event["id"])
            print(f"{event['subject']}: {event['data']['label']!r}", flush=True)
