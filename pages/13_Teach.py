from mcidash.ui import router

router.begin("Teach", "")
