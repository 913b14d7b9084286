print("never")
return 1
