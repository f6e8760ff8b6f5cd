from mcidash.ui import router

router.begin("Predict", "")
