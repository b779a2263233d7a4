"""The names of the columns that play a part in some analysis, as patterns for `Name.fits`."""

_KEY = "id|number"
_SALE = "order|sale"
_IN_CALENDAR = f"?{_SALE}|sold ?calendar ?name ?number"

CALENDAR = {
    "year": (f"year {_IN_CALENDAR}", 1700, 2200),
    "quarter": (f"quarter {_IN_CALENDAR}", 1, 4),
    "month": (f"month {_IN_CALENDAR}", 1, 12),
    "week": (f"week {_IN_CALENDAR}", 1, 53),
    "day": (f"day {_IN_CALENDAR}", 1, 31),
}
"""Each part of a date: its name, and its lowest and highest number."""

PARTS = {
    "date": (f"{_SALE} date ?time", "date|day ?time"),
    "period": ("week|month ?year ?calendar",),
    "time": ("date|time|period|year|quarter|month|week|day",),
    "duration": ("duration|time|days|weeks|months|years ?time ?days ?weeks ?months ?years ?staying",),
    "clock": ("time",),
    "amount": (f"money ?total ?{_SALE} ?currency", "total price ?currency"),
    "quantity": ("quantity ?sold|sale ?item", "count"),
    "price": ("unit price|money ?currency ?sale",),
    "discount": ("discount ?level|average|money ?sale|item|unit",),
    "customer": (f"customer {_KEY}", "customer", "customer name", f"person {_KEY}", "person", "person name"),
    "order": (f"{_SALE} {_KEY}", "order ?sale"),
    "basket": (f"order|visit|customer|person ?{_KEY}", f"sale {_KEY}"),
    "department": ("department ?name", f"department {_KEY}"),
    "category": ("category ?item ?name", "item group ?name", "sub department ?name", f"category {_KEY}"),
    "item": ("item ?name", f"item {_KEY}", "sku"),
    "store": ("store ?name", f"store {_KEY}"),
    "segment": ("segment ?customer",),
    "promotion": ("promotion ?flag ?id ?name",),
    "cost": ("total cost", "cogs", "cost"),
    "profit": ("profit ?gross ?total",),
    "recency": (f"recency ?days ?last ?{_SALE}|visit", f"last ?{_SALE}|visit ?date"),
    "frequency": ("frequency", "orders ?total ?count ?number", f"{_SALE} count"),
    "monetary": ("monetary ?money", "money ?total ?gross"),
}
"""An earlier pattern wins over a later one."""
