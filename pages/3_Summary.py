from mcidash.ui import router

router.begin("Summary", "")
