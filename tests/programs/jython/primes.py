import collections
import decimal
import itertools
import json
import re
import threading

from java.util import ArrayList, Collections, Comparator


def primes():
    found = []
    for number in itertools.count(2):
        if all(number % prime for prime in itertools.takewhile(lambda p: p * p <= number, found)):
            found.append(number)
            yield number


class ByLastDigit(Comparator):
    def compare(self, a, b):
        return cmp((a % 10, a), (b % 10, b))


def bottomless():
    return bottomless()


first = list(itertools.islice(primes(), 3000))
print(json.dumps(collections.Counter(str(prime)[-1] for prime in first), sort_keys=True))
print(len(re.findall(r"(\d)\1", " ".join(map(str, first)))))
print(decimal.Decimal(2).sqrt())

numbers = ArrayList(first[:20])
worker = threading.Thread(target=lambda: Collections.sort(numbers, ByLastDigit()))
worker.start()
worker.join()
print(numbers)

try:
    bottomless()
except RuntimeError:
    print("too deep")
