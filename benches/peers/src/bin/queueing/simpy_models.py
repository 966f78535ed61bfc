"""The first two models of models.rs in SimPy.

Usage: simpy_models.py single|ten CLIENTS
Prints the CPU seconds of the run, the mean stay and the versions. Statistics are kept in the
cheapest way that Python has: times go into lists, which are summarised after the timing.
"""

import platform
import random
import sys
import time

import simpy


class Station:
    def __init__(self, env, servers, mean_service):
        self.resource = simpy.Resource(env, servers)
        self.rate = 1 / mean_service
        self.waits = []
        self.stays = []


def run(model, clients):
    env = simpy.Environment()
    rng = random.Random(1)
    if model == "single":
        rate, again, stations = 0.9, 0.0, [Station(env, 1, 1.0)]
    else:
        rate, again = 0.72, 0.1
        stations = [Station(env, 1 + i % 2, 1.0 + i % 2) for i in range(10)]
    passages = []
    done = env.event()

    def client():
        entered = env.now
        for station in stations:
            while True:
                arrived = env.now
                with station.resource.request() as turn:
                    yield turn
                    station.waits.append(env.now - arrived)
                    yield env.timeout(rng.expovariate(station.rate))
                station.stays.append(env.now - arrived)
                if not again or rng.random() >= again:
                    break
        passages.append(env.now - entered)
        if len(passages) == clients:
            done.succeed()

    def source():
        while True:
            yield env.timeout(rng.expovariate(rate))
            env.process(client())

    env.process(source())
    start = time.process_time()
    env.run(done)
    return time.process_time() - start, sum(passages) / len(passages)


if __name__ == "__main__":
    seconds, stay = run(sys.argv[1], int(sys.argv[2]))
    print(seconds, stay, simpy.__version__, platform.python_version())
