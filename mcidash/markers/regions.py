"""FreeSurfer's region names, each with a model-written readable name and a lobe."""

from typing import NamedTuple


class Region(NamedTuple):
    name: str
    lobe: str


def _by_name(lobes: dict[str, dict[str, str]]) -> dict[str, Region]:
    return {key: Region(name, lobe) for lobe, names in lobes.items() for key, name in names.items()}


# The DKT atlas uses 31 of these names.
DESIKAN = _by_name({
    "Frontal": {
        "caudalmiddlefrontal": "caudal middle frontal gyrus",
        "frontalpole": "frontal pole",
        "lateralorbitofrontal": "lateral orbitofrontal cortex",
        "medialorbitofrontal": "medial orbitofrontal cortex",
        "paracentral": "paracentral lobule",
        "parsopercularis": "pars opercularis",
        "parsorbitalis": "pars orbitalis",
        "parstriangularis": "pars triangularis",
        "precentral": "precentral gyrus",
        "rostralmiddlefrontal": "rostral middle frontal gyrus",
        "superiorfrontal": "superior frontal gyrus",
    },
    "Parietal": {
        "inferiorparietal": "inferior parietal cortex",
        "postcentral": "postcentral gyrus",
        "precuneus": "precuneus",
        "superiorparietal": "superior parietal cortex",
        "supramarginal": "supramarginal gyrus",
    },
    "Temporal": {
        "bankssts": "banks of the superior temporal sulcus",
        "entorhinal": "entorhinal cortex",
        "fusiform": "fusiform gyrus",
        "inferiortemporal": "inferior temporal gyrus",
        "middletemporal": "middle temporal gyrus",
        "parahippocampal": "parahippocampal gyrus",
        "superiortemporal": "superior temporal gyrus",
        "temporalpole": "temporal pole",
        "transversetemporal": "transverse temporal cortex",
    },
    "Occipital": {
        "cuneus": "cuneus",
        "lateraloccipital": "lateral occipital cortex",
        "lingual": "lingual gyrus",
        "pericalcarine": "pericalcarine cortex",
    },
    "Cingulate": {
        "caudalanteriorcingulate": "caudal anterior cingulate cortex",
        "isthmuscingulate": "isthmus of the cingulate gyrus",
        "posteriorcingulate": "posterior cingulate cortex",
        "rostralanteriorcingulate": "rostral anterior cingulate cortex",
    },
    "Insula": {"insula": "insula"},
})  # fmt: skip

# A sulcus that divides two lobes is listed under one of them.
DESTRIEUX = _by_name({
    "Frontal": {
        "G_and_S_frontomargin": "frontomarginal gyrus and sulcus",
        "G_and_S_paracentral": "paracentral lobule and sulcus",
        "G_and_S_subcentral": "subcentral gyrus and sulci",
        "G_and_S_transv_frontopol": "transverse frontopolar gyri and sulci",
        "G_front_inf-Opercular": "inferior frontal gyrus, opercular part",
        "G_front_inf-Orbital": "inferior frontal gyrus, orbital part",
        "G_front_inf-Triangul": "inferior frontal gyrus, triangular part",
        "G_front_middle": "middle frontal gyrus",
        "G_front_sup": "superior frontal gyrus",
        "G_orbital": "orbital gyri",
        "G_precentral": "precentral gyrus",
        "G_rectus": "gyrus rectus",
        "G_subcallosal": "subcallosal gyrus",
        "Lat_Fis-ant-Horizont": "lateral sulcus, anterior horizontal ramus",
        "Lat_Fis-ant-Vertical": "lateral sulcus, anterior vertical ramus",
        "S_central": "central sulcus",
        "S_front_inf": "inferior frontal sulcus",
        "S_front_middle": "middle frontal sulcus",
        "S_front_sup": "superior frontal sulcus",
        "S_orbital_lateral": "lateral orbital sulcus",
        "S_orbital_med-olfact": "medial orbital (olfactory) sulcus",
        "S_orbital-H_Shaped": "H-shaped orbital sulci",
        "S_precentral-inf-part": "precentral sulcus, inferior part",
        "S_precentral-sup-part": "precentral sulcus, superior part",
        "S_suborbital": "suborbital sulcus",
    },
    "Parietal": {
        "G_pariet_inf-Angular": "angular gyrus",
        "G_pariet_inf-Supramar": "supramarginal gyrus",
        "G_parietal_sup": "superior parietal lobule",
        "G_postcentral": "postcentral gyrus",
        "G_precuneus": "precuneus",
        "Lat_Fis-post": "lateral sulcus, posterior ramus",
        "S_interm_prim-Jensen": "sulcus intermedius primus (of Jensen)",
        "S_intrapariet_and_P_trans": "intraparietal and transverse parietal sulci",
        "S_parieto_occipital": "parieto-occipital sulcus",
        "S_postcentral": "postcentral sulcus",
        "S_subparietal": "subparietal sulcus",
    },
    "Temporal": {
        "G_oc-temp_lat-fusifor": "fusiform gyrus",
        "G_oc-temp_med-Parahip": "parahippocampal gyrus",
        "G_temp_sup-G_T_transv": "anterior transverse temporal gyrus (of Heschl)",
        "G_temp_sup-Lateral": "superior temporal gyrus, lateral aspect",
        "G_temp_sup-Plan_polar": "planum polare",
        "G_temp_sup-Plan_tempo": "planum temporale",
        "G_temporal_inf": "inferior temporal gyrus",
        "G_temporal_middle": "middle temporal gyrus",
        "Pole_temporal": "temporal pole",
        "S_collat_transv_ant": "anterior transverse collateral sulcus",
        "S_oc-temp_lat": "lateral occipitotemporal sulcus",
        "S_oc-temp_med_and_Lingual": "collateral and lingual sulci",
        "S_temporal_inf": "inferior temporal sulcus",
        "S_temporal_sup": "superior temporal sulcus",
        "S_temporal_transverse": "transverse temporal sulcus",
    },
    "Occipital": {
        "G_and_S_occipital_inf": "inferior occipital gyrus and sulcus",
        "G_cuneus": "cuneus",
        "G_occipital_middle": "middle occipital gyrus",
        "G_occipital_sup": "superior occipital gyrus",
        "G_oc-temp_med-Lingual": "lingual gyrus",
        "Pole_occipital": "occipital pole",
        "S_calcarine": "calcarine sulcus",
        "S_collat_transv_post": "posterior transverse collateral sulcus",
        "S_oc_middle_and_Lunatus": "middle occipital and lunate sulci",
        "S_oc_sup_and_transversal": "superior and transverse occipital sulci",
        "S_occipital_ant": "anterior occipital sulcus",
    },
    "Cingulate": {
        "G_and_S_cingul-Ant": "anterior cingulate gyrus and sulcus",
        "G_and_S_cingul-Mid-Ant": "middle-anterior cingulate gyrus and sulcus",
        "G_and_S_cingul-Mid-Post": "middle-posterior cingulate gyrus and sulcus",
        "G_cingul-Post-dorsal": "posterior-dorsal cingulate gyrus",
        "G_cingul-Post-ventral": "posterior-ventral cingulate gyrus",
        "S_cingul-Marginalis": "cingulate sulcus, marginal branch",
        "S_pericallosal": "pericallosal sulcus",
    },
    "Insula": {
        "G_Ins_lg_and_S_cent_ins": "long insular gyrus and central insular sulcus",
        "G_insular_short": "short insular gyri",
        "S_circular_insula_ant": "circular sulcus of the insula, anterior segment",
        "S_circular_insula_inf": "circular sulcus of the insula, inferior segment",
        "S_circular_insula_sup": "circular sulcus of the insula, superior segment",
    },
})  # fmt: skip

# The last column of a table of thickness or area.
CORTEX = _by_name({
    "Whole brain": {"MeanThickness": "cerebral cortex", "WhiteSurfArea": "cerebral cortex"},
})  # fmt: skip

# Segmented structures that follow "Left-" or "Right-".
PAIRED = _by_name({
    "Subcortical": {
        "Thalamus": "thalamus", "Thalamus-Proper": "thalamus", "Caudate": "caudate nucleus",
        "Putamen": "putamen", "Pallidum": "pallidum", "Hippocampus": "hippocampus",
        "Amygdala": "amygdala", "Accumbens-area": "nucleus accumbens",
        "VentralDC": "ventral diencephalon", "vessel": "vessels at the basal ganglia",
    },
    "Ventricles": {
        "Lateral-Ventricle": "lateral ventricle", "Inf-Lat-Vent": "inferior lateral ventricle",
        "choroid-plexus": "choroid plexus",
    },
    "Cerebellum": {
        "Cerebellum-Cortex": "cerebellar cortex",
        "Cerebellum-White-Matter": "cerebellar white matter",
    },
    "White matter": {
        "Cerebral-White-Matter": "cerebral white matter",
        "UnsegmentedWhiteMatter": "unsegmented white matter",
        "WM-hypointensities": "white matter hypointensities",
    },
    "Whole brain": {
        "Cerebral-Cortex": "cerebral cortex",
        "non-WM-hypointensities": "hypointensities outside white matter",
    },
})  # fmt: skip

# "CSF" is absent on purpose: as a column's name it is as likely to be an assay.
UNPAIRED = _by_name({
    "Ventricles": {
        "3rd-Ventricle": "third ventricle", "4th-Ventricle": "fourth ventricle",
        "5th-Ventricle": "fifth ventricle",
    },
    "Subcortical": {"Brain-Stem": "brainstem"},
    "White matter": {
        "WM-hypointensities": "white matter hypointensities", "Optic-Chiasm": "optic chiasm",
        "CC_Posterior": "posterior corpus callosum",
        "CC_Mid_Posterior": "mid-posterior corpus callosum",
        "CC_Central": "central corpus callosum", "CC_Mid_Anterior": "mid-anterior corpus callosum",
        "CC_Anterior": "anterior corpus callosum",
    },
    "Whole brain": {"non-WM-hypointensities": "hypointensities outside white matter"},
})  # fmt: skip

# Volumes that FreeSurfer appends to its tables. Some also occur after "lh" or "rh".
SUMMARIES = _by_name({
    "Whole brain": {
        "eTIV": "intracranial space (estimated)",
        "EstimatedTotalIntraCranialVol": "intracranial space (estimated)",
        "IntraCranialVol": "intracranial space (estimated)",
        "sTIV": "intracranial space (segmented)",
        "SegmentedTotalIntraCranialVol": "intracranial space (segmented)",
        "BrainSegVol": "brain", "BrainSegVolNotVent": "brain without ventricles",
        "BrainSegVolNotVentSurf": "brain without ventricles (from surfaces)",
        "CortexVol": "cortical grey matter", "TotalGrayVol": "all grey matter",
        "SupraTentorialVol": "supratentorial brain",
        "SupraTentorialVolNotVent": "supratentorial brain without ventricles",
        "SupraTentorialVolNotVentVox": "supratentorial brain without ventricles (from voxels)",
        "MaskVol": "brain mask",
    },
    "Subcortical": {"SubCortGrayVol": "subcortical grey matter"},
    "Ventricles": {"VentricleChoroidVol": "ventricles and choroid plexus"},
    "White matter": {
        "CerebralWhiteMatterVol": "cerebral white matter",
        "CorticalWhiteMatterVol": "cerebral white matter",
    },
})  # fmt: skip
