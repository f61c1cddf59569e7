def monthly_bills(): pass
