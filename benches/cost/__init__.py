"""Measures what each operation uses, and works out monthly bills from that. See docs/reference/performance.md."""

from harness.real_links import RealLinks

from .model import Traffic, month, units
from .prices import ALWAYS_FREE, PRICES, dollars
from .usage import Usage, measure

SOURCES = ["logs", "edge", "origin"]
# What a team might pay to see its clicks in seconds.
FAIR_PREMIUM = 0.05


def monthly_bills(links: RealLinks) -> None:
    usage = measure(links)
    for name, used in vars(usage).items():
        print(f"{name:16} {used}")
    for name, link in [("imported", usage.imported_link), ("made one by one", usage.lone_link)]:
        storing, indexing = (dollars(units(each * 10**6), {}) for each in vars(link).values())
        print(f"A million links, {name}: ${storing:.2f} to store, and ${indexing:.2f} to index")

    print(
        "\nWith logs: a month's amount when idle and at a million viral redirects, what is free, the price"
    )
    idle, viral = (month(usage, "logs", Traffic(redirects)).total() for redirects in [0, 10**6])
    for item, price in PRICES.items():
        amounts = f"{idle[item]:12,.2f} {viral[item]:14,.2f} {ALWAYS_FREE.get(item, 0):12,}"
        print(f"  {item:24} {amounts}  ${price:.3g}")

    print(
        "\nThe bill, then without the free allowances, and the share of that which is for counting"
    )
    for redirects in [0, 10**6, 10**8, 10**10]:
        for traffic in [Traffic(redirects), Traffic(redirects, is_viral=False)]:
            bills = (f"{source} {summary(usage, source, traffic):30}" for source in SOURCES)
            print(f"{redirects:14,} {'viral' if traffic.is_viral else 'long tail':9}", *bills)

    tail = Traffic(10**8, is_viral=False)
    print(f"\nA long tail of 100 million with BatchSeconds=60: {summary(usage, 'edge', tail, 60)}")
    for is_viral in [True, False]:
        steps = (Traffic(step * 10**7, is_viral) for step in range(1, 1000))
        even = next((each for each in steps if premium(usage, each) < FAIR_PREMIUM), None)
        where = f"from {even.redirects:,} redirects" if even else "at no traffic"
        print(
            f"On {'viral' if is_viral else 'long-tail'} traffic, edge is within {FAIR_PREMIUM:.0%} of logs {where}"
        )


def summary(usage: Usage, source: str, traffic: Traffic, batch_seconds: int = 5) -> str:
    used = month(usage, source, traffic, batch_seconds)
    whole = dollars(used.total(), {})
    share = dollars(used.counting, {}) / whole
    return f"${dollars(used.total(), ALWAYS_FREE):,.2f} (${whole:,.2f}, {share:.0%})"


def premium(usage: Usage, traffic: Traffic) -> float:
    edge, logs = (
        dollars(month(usage, each, traffic).total(), ALWAYS_FREE) for each in ["edge", "logs"]
    )
    return edge / logs - 1
